"""Hashes of the engine's source, to tell one version of it from another."""

import ast
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

ENGINE = Path(__file__).parent


def fingerprint() -> str:
    """Changes with any edit to the engine."""
    return digest(f"{module}\n{source}" for module, source in read_sources().items())


def module_fingerprints() -> dict[str, str]:
    """For each module, a hash of its code and of all the engine's code that it imports, directly or not.

    Comments, docstrings and layout do not count.
    """
    trees = {module: ast.parse(source) for module, source in read_sources().items()}
    code = {module: dump_without_docstrings(tree) for module, tree in trees.items()}
    imports = {module: set(imported_names(tree)) & set(trees) for module, tree in trees.items()}

    def dependencies(module: str) -> list[str]:
        found = {module}
        while more := set().union(*(imports[name] for name in found)) - found:
            found |= more
        return sorted(found)

    return {module: digest(name + code[name] for name in dependencies(module)) for module in trees}


def read_sources() -> dict[str, str]:
    sources = {}
    for path in sorted(ENGINE.rglob("*.py")):
        module = ".".join(path.relative_to(ENGINE.parent.parent).with_suffix("").parts)
        sources[module.removesuffix(".__init__")] = path.read_text("utf-8")
    return sources


def dump_without_docstrings(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


def imported_names(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            if node.level:
                raise ImportError("The engine's imports must be absolute, so that the kernel cache can follow them.")
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def digest(texts: Iterable[str]) -> str:
    return sha256("\0".join(texts).encode()).hexdigest()[:16]
