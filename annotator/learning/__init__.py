"""The model in the loop. In the order in which work passes through it:

schedule/     which of the jobs below is due, from one row for each project
reading/      the pretrained encoders read the corpus in the background
runs/         a run learns from the labels, is scored, and goes live
predictions/  the live run answers every post, ranks the queue, and is packed into arrays
outside/      other models' answers, an earlier project's too, which are stacked with ours
llm/          asking a language model for such answers
views/        the Scores pages, whose parts are worked out in sections/

`models` has the tables, `vectors` their field for probabilities, and `context` what the models
in `ml` need from the installation.
"""
