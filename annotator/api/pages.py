"""The pages around the API: one's tokens, and the reference."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.api.tokens import NAME_LENGTH, create_token, revoke_token
from annotator.core.pages.resending import carried_out
from annotator.projects.access import user_of


@login_required
@never_cache
@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    # Shown in the answer to the form itself: a redirect would have to store the secret.
    secret = create_token(user, request.POST.get("name", "")) if request.method == "POST" else ""
    context = {"secret": secret, "tokens": user.tokens.order_by("-id"), "length": NAME_LENGTH}
    return carried_out(render(request, "api/tokens.html", context), request.path)


@login_required
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(user_of(request), token_id)
    messages.success(request, "The token is revoked.")
    return redirect("api:tokens")


@require_GET
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")
