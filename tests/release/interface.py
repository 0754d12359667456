"""What a program may rely on: modules and their names, arguments, commands, flags and routes.

Run from the root of a release's checkout, it prints that release's interface.
"""

import ast
import inspect
import json
import os
import re
from importlib import import_module
from pathlib import Path

INTERFACE = "interface.json.xz"


def defined(body):
    """The public names that these statements define, each with its statement."""
    for node in body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
        leaves = [leaf for target in targets if target for leaf in ast.walk(target)]
        names = [leaf.id for leaf in leaves if isinstance(leaf, ast.Name)]
        for name in [node.name] if hasattr(node, "name") else names:
            if not name.startswith("_"):
                yield name, node


def parameters(function):
    """Each parameter's name, whether it can be given by position, and whether it must be given."""
    return [
        [
            it.name,
            it.kind <= it.POSITIONAL_OR_KEYWORD,
            it.default is it.empty and it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD),
        ]
        for it in inspect.signature(function).parameters.values()
    ]


def _names(module, path):
    """Names, and the methods and properties of classes, with the parameters of what is called."""
    found = {}
    for name, node in defined(ast.parse(path.read_text("utf-8")).body):
        members = defined(node.body) if isinstance(node, ast.ClassDef) else []
        methods = [f"{name}.{it}" for it, inner in members if isinstance(inner, ast.FunctionDef)]
        for dotted in (name, *methods):
            value = look_up(module, dotted)
            called = value.__init__ if isinstance(value, type) else value
            is_called = inspect.isfunction(called) or inspect.ismethod(called)
            found[dotted] = parameters(value) if is_called and hasattr(node, "name") else None
    return found


def look_up(module, dotted):
    value = import_module(module)
    for name in dotted.split("."):
        value = getattr(value, name)
    return value


def modules():
    found = {}
    for path in sorted([*Path("annotator").rglob("*.py"), *Path("ml").rglob("*.py")]):
        if not {"migrations", "compat"} & set(path.parts):
            module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
            found[module] = _names(module, path)
    return found


def commands():
    """Each command's flags and positional arguments, with their choices."""
    from django.core.management import get_commands, load_command_class

    return {
        name: {
            flag: sorted(map(str, action.choices or []))
            for action in load_command_class(app, name).create_parser("", name)._actions
            for flag in action.option_strings or [action.dest]
        }
        for name, app in get_commands().items()
        if app.startswith("annotator")
    }


def routes():
    from tests.routes.table import ROUTES

    return ROUTES


def stored_names():
    """Names that stand in databases and scripts."""
    from django.apps import apps

    from annotator.core.jobs.kinds import KINDS

    return [
        *(f"app {app.label}" for app in apps.get_app_configs()),
        *(f"table {model._meta.db_table}" for model in apps.get_models()),
        *(f"job {name}" for name in KINDS),
        *(
            f"variable {name}"
            for name in re.findall(r"STANCELOOP_\w+", Path("annotator/settings.py").read_text())
        ),
    ]


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    parts = (modules, commands, routes, stored_names)
    api = json.loads(Path("docs/openapi.json").read_text("utf-8"))
    print(json.dumps({part.__name__: part() for part in parts} | {"api": api}))
