import subprocess
import sys

HEAVY = {
    "dateparser",
    "fasttext",
    "openai",
    "pulp",
    "scipy",
    "sklearn",
    "spacy",
    "torch",
    "transformers",
}


def test_the_web_process_imports_no_model_library():
    code = (
        "import sys, annotator.wsgi, annotator.urls\n"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "django" in imported
    assert not imported & HEAVY
