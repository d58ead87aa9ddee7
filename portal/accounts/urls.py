from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from portal.accounts import views

urlpatterns = [
    path("sign-in", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("welcome/<str:token>", views.make_first_staff, name="first-staff"),
    path("language/<str:code>", views.choose_language, name="language"),
]
