from annotator.api.views.base import Route, operation
from annotator.setup.focus import Focus, focus_of, set_focus


class ProjectFocus(Route):
    @operation("get_focus")
    def get(self) -> Focus:
        """The question that the study is for, and the column to compare it by."""
        return focus_of(self.project)

    @operation("set_focus")
    def post(self, body: Focus) -> Focus:
        """Change them. A key that is left out stays as it is."""
        changed = body.model_dump(exclude_unset=True)
        set_focus(self.member, focus_of(self.project).model_copy(update=changed))
        return focus_of(self.project)
