from django.urls import path

from annotator.labelling import views

app_name = "labelling"
urlpatterns = [
    path("label/", views.label, name="label"),
    path("label/next/", views.next_posts, name="next"),
    path("label/save/", views.save, name="save"),
    path("label/skip/", views.skip, name="skip"),
    path("label/flag/", views.flag, name="flag"),
    path("label/star/", views.star, name="star"),
    path("label/check-topic/", views.check_topic, name="check_topic"),
    path("label/chain/", views.chain, name="chain"),
    path("label/earlier/", views.earlier, name="earlier"),
    path("label/reopen/", views.reopen, name="reopen"),
    path("label/revisit/", views.revisit, name="revisit"),
    path("posts/<int:post_id>/star/", views.press_star, name="set_star"),
]
