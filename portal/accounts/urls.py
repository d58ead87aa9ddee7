from django.contrib.auth.views import LoginView, LogoutView, PasswordResetConfirmView
from django.urls import path, reverse_lazy

from portal.accounts import signing_in, views
from portal.accounts.forms import SignInForm

sign_in = LoginView.as_view(template_name="accounts/sign_in.html", authentication_form=SignInForm)
set_password = PasswordResetConfirmView.as_view(
    template_name="accounts/password.html", post_reset_login=True, success_url=reverse_lazy("account")
)

urlpatterns = [
    path("sign-in", sign_in, name="sign-in"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("welcome/<str:token>", signing_in.make_first_staff, name="first-staff"),
    path("password/<str:uidb64>/<str:token>", set_password, name="set-password"),
    path("language/<str:code>", signing_in.choose_language, name="language"),
    path("account", views.account, name="account"),
    path("account/password", views.change_password, name="change-password"),
    path("account/keys/<int:id>/revoke", views.revoke_key, name="revoke-key"),
    path("users", views.users, name="users"),
    path("users/<int:id>", views.user, name="user"),
    path("users/<int:id>/password-link", views.new_password_link, name="password-link"),
]
