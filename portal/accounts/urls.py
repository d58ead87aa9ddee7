from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from portal.accounts.forms import SignInForm
from portal.accounts.views import accounts, passwords, resend, sign_in

sign_in_form = LoginView.as_view(template_name="accounts/sign_in.html", authentication_form=SignInForm)

urlpatterns = [
    path("sign-in", sign_in_form, name="sign-in"),
    path("sign-in/again", resend.sign_in_again, name="sign-in-again"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("welcome/<str:token>", sign_in.make_first_staff, name="first-staff"),
    path("password/<str:uidb64>/<str:token>", passwords.SetPasswordView.as_view(), name="set-password"),
    path("language/<str:code>", sign_in.choose_language, name="language"),
    path("account", accounts.account, name="account"),
    path("account/password", passwords.change_password, name="change-password"),
    path("account/keys/<int:id>/revoke", accounts.revoke_key, name="revoke-key"),
    path("users", accounts.users, name="users"),
    path("users/<int:id>", accounts.user, name="user"),
    path("users/<int:id>/password-link", accounts.new_password_link, name="password-link"),
]
