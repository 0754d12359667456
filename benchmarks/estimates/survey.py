"""The manual's recipe for R's `survey`, against our own figures on real replication packages.

python -m benchmarks.estimates.survey [--studies 5]    # needs Rscript and the survey package
"""

import argparse
import io
import os
import re
import subprocess
import tempfile
import zipfile
from itertools import product
from pathlib import Path

import django
import numpy as np
from django.core.management import call_command

from benchmarks.tables import Table
from ml.estimates.estimator import estimate_values

RECIPE = Path(__file__).parents[2] / "docs/how-to/fit-your-own-model.md"
POSTS, LABELS, AIMED_EVERY, POSTS_AN_AUTHOR = 3000, 300, 50, 5
SCHEME = """title = "Survey"
annotators_per_post = 1
[stance]
for = "The author is for it."
against = "The author is against it."
"""


def manage(*words: object) -> None:
    call_command(*map(str, words), stdout=io.StringIO())


def make_corpus(folder: Path, slug: str, seed: int, has_authors: bool) -> np.ndarray:
    """A rare side, and a model that overrates it. Gives each post's true side."""
    rng, authors = np.random.default_rng(seed), np.arange(POSTS) // POSTS_AN_AUTHOR
    leaning = rng.normal(size=POSTS)[authors] * 2 * has_authors + rng.logistic(size=POSTS)
    is_for = leaning > np.quantile(leaning, 0.85)
    guess = 1 / (1 + np.exp(-rng.normal(5 * is_for - 2.5, 1.8)))
    posts = [f"{n},Post {n} of {seed}" + f",a{authors[n]}" * has_authors for n in range(POSTS)]
    said = [
        f"{n},stance,{'for' if p > 0.5 else 'against'},{max(p, 1 - p)}" for n, p in enumerate(guess)
    ]
    (folder / "scheme.toml").write_text(SCHEME)
    (folder / "in.csv").write_text("\n".join(["id,text" + ",author" * has_authors, *posts]))
    (folder / "said.csv").write_text("\n".join(["id,question,value,probability", *said]))
    manage("create_project", slug, folder / "scheme.toml")
    manage("import_posts", slug, folder / "in.csv")
    manage("import_predictions", slug, folder / "said.csv", "--name", "guess")
    return is_for


def compare(folder: Path, seed: int, is_aimed: bool, has_authors: bool) -> list[float]:
    """The largest chance over the least, the estimates' difference, and R's error over ours."""
    from annotator.labelling.assignment import next_posts
    from annotator.labelling.bodies import AnnotatorAnswers
    from annotator.labelling.queue import locked_queue
    from annotator.labelling.submitting import accept_answers
    from annotator.learning.aiming import aim_queue
    from annotator.projects.commands import find_project
    from annotator.results.study import load_study

    slug = f"s{seed}-{is_aimed}-{has_authors}"
    is_for, project = make_corpus(folder, slug, seed, has_authors), find_project(slug)
    annotator = project.annotators.create(name="script")
    for number in range(1, LABELS + 1):
        post = next_posts(annotator)[0].row.post
        answers = {"stance": "for" if is_for[int(post.key)] else "against"}
        body = AnnotatorAnswers.model_validate({"post": post.pk, "answers": answers})
        with locked_queue(project) as queue:
            accept_answers(queue, annotator, body)
        if is_aimed and number % AIMED_EVERY == 0:
            aim_queue(project)
    manage("replication", slug, "--output", package := folder / f"{slug}.zip")
    with zipfile.ZipFile(package) as packed:
        packed.extract("posts.csv", folder)
    (recipe,) = re.findall(r"```r\n(.*?)```", RECIPE.read_text("utf-8"), re.DOTALL)
    (folder / "recipe.R").write_text(f'{recipe}cat(sprintf("%.17g", c(coef(share), SE(share))))\n')
    ran = subprocess.run(["Rscript", "recipe.R"], cwd=folder, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(ran.stderr)
    share, error = map(float, ran.stdout.split())
    data = load_study(find_project(slug)).evidence("stance").observations
    ours, spread = estimate_values(data)[0], data.chances.max() / data.chances.min()
    return [spread, abs(share - ours.value), error / ours.variance**0.5, ours.model_weight]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=5)
    studies, rows = parser.parse_args().studies, []
    with tempfile.TemporaryDirectory() as name:
        os.environ["STANCELOOP_DATA"] = name
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
        django.setup()
        for is_aimed, has_authors in product((False, True), repeat=2):
            found = [compare(Path(name), seed, is_aimed, has_authors) for seed in range(studies)]
            spread, gap, ratio, weight = np.transpose(found)
            cells = ["Aimed" if is_aimed else "Equal", "Authors" if has_authors else "None"]
            cells += [f"{it.min():.2f} to {it.max():.2f}" for it in (spread, weight, ratio)]
            rows.append([*cells, f"{gap.max():.0e}"])
    header = ["Chances", "Clusters", "Largest chance over least", "λ", "R's error over ours"]
    print(Table("R's survey", [*header, "Largest difference in the share"], rows))


if __name__ == "__main__":
    main()
