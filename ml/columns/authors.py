"""Which column says who wrote each post."""

import re
from collections.abc import Iterable

AUTHOR = "author"
# As platforms and scrapers call it, without spaces and marks. The first that a file has counts, so
# those that two people cannot share come before names.
_NAMES = (
    *(AUTHOR, "screenname", "userscreenname", "authorscreenname", "username", "userusername"),
    *("authorusername", "ownerusername", "handle", "userhandle", "authorhandle", "fromuser"),
    *("authorid", "userid", "useridstr", "authorchannelid", "accountid", "senderid"),
    *("fromid", "creatorid", "memberid", "profileid", "respondentid", "participantid"),
    *("authorfullname", "authormetaname", "authoruniqueid", "authornickname", "profilename"),
    *("authorname", "authordisplayname", "user", "account", "accountname", "nickname"),
    *("poster", "postedby", "commenter", "sender", "sendername", "writer", "speaker"),
    *("creator", "createdby", "blogger", "respondent", "userfullname", "userdisplayname"),
    *("autor", "auteur", "autore", "verfasser", "nutzer", "benutzer", "nutzername"),
    *("benutzername", "usuario", "usuário", "utilisateur", "utente", "gebruiker"),
)


def author_columns(names: Iterable[str]) -> list[str]:
    """Those that have one of the usual names, the likeliest first."""
    bare = {name: re.sub(r"[\W_]", "", name).casefold() for name in names}
    return sorted((it for it in bare if bare[it] in _NAMES), key=lambda it: _NAMES.index(bare[it]))
