"""What the Snakefile needs to know before any job runs: the checked config, its jobs, and the files that they read."""

from collections.abc import Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from stemloop.formats.text import files_in
from stemloop.paths import ROOT
from stemloop.runtime.config import Key, is_url, keys_of, resolve, section_names, source_name
from stemloop.runtime.errors import InputError, located
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job, job_type
from stemloop.runtime.sources import Source
from stemloop.runtime.steps import Step

EXAMPLE_CONFIG = ROOT / "config" / "config.yaml"


def _names_its_input(name: str, section: object) -> bool:
    if not isinstance(section, Mapping):
        return False
    parts = [section, *(entry for entry in section.values() if isinstance(entry, Mapping))]
    return any(key in keys for keys in parts for key in job_type(name).main_inputs)


def default_configfile(config: Mapping[str, Any], given_files: Collection[object]) -> Path | None:
    """The file to load when the user names none. The example never joins a user's own sections."""
    if given_files:
        return None
    if (own := Path("config/config.yaml")).exists() and own.resolve() != EXAMPLE_CONFIG:
        return own
    return None if any(_names_its_input(name, config.get(name)) for name in section_names()) else EXAMPLE_CONFIG


class Plan:
    """A checked config in which inputs that name a section stand replaced by that section's files."""

    def __init__(self, config: Mapping[str, Any], *, is_example: bool = False) -> None:
        self._is_example = is_example
        self.config = resolve(config)
        self.sections = [name for name in section_names() if name in self.config]
        self.given: dict[Path, str] = {}  # the user's own files and folders, with the section that names each
        self._needs: dict[str, set[str]] = {name: set() for name in self.sections}
        self._products: set[str] = set()
        self._words: set[str] = set()  # methods and URLs, which are no files
        for name in self.sections:
            job_type(name).complete(self.config[name])
            for key in keys_of(name, self.config[name]):
                self._link(key, name)
        try:
            TopologicalSorter(self._needs).prepare()
        except CycleError as error:
            raise InputError(f"these sections wait for each other's results: {', '.join(error.args[1][1:])}") from None
        self.jobs: dict[str, Job] = {
            name: job_type(name).of(self.config[name], self.config["seed"], Folders.of(name)) for name in self.sections
        }

    def _link(self, key: Key, section: str) -> None:
        if "x-input" not in key.rule or not key.value:
            return
        if key.name == "source":  # it is called after the section that it names, and not after that one's file
            key.holder["name"] = source_name(key.value, key.holder["name"])
        with located(key.place):
            paths = [path for entry in key.entries for path in self._locate(entry, key.rule, section)]
        key.holder[key.name] = paths if isinstance(key.value, list) else paths[0]

    def _locate(self, entry: str, rule: Mapping[str, Any], section: str) -> list[str]:
        if entry in rule.get("x-words", ()) or (rule.get("x-url") and is_url(entry)):
            self._words.add(entry)
            return [entry]
        other, _, part = entry.partition(".")
        products = job_type(other).products if other in section_names() else {}
        names_section = other in section_names() and (not part or part in products)
        if names_section and other in self.sections and other != section:
            if (files := products.get(part or rule["x-input"])) is None:
                raise InputError(f"the section {other!r} makes no {rule['x-input']}")
            self._needs[section].add(other)
            self._products.update(map(str, files))
            return [*map(str, files)]
        if (path := Path(entry).expanduser()).exists():
            self.given[path] = section
            return [str(path)]
        if (entry.startswith("resources/") or self._is_example) and (ROOT / entry).exists():
            return [str(ROOT / entry)]
        if names_section and other == section:
            raise InputError(f"the section {section!r} cannot take its own results; name a file or another section")
        raise InputError(f"{entry}: no such file or folder{', and the config has no such section' * names_section}")

    def _files(self, source: Source) -> Iterator[str]:
        for entry in source.entries:
            if entry in self._words:
                continue
            if source.suffixes is None or entry in self._products:
                yield entry
            else:
                files = files_in([Path(entry)], source.suffixes, quiet=True)
                if section := self.given.get(Path(entry)):
                    self.given |= dict.fromkeys(files, section)
                yield from map(str, files)

    def files(self, *sources: Source) -> list[str]:
        """The files behind the sources, looking into folders."""
        return without_braces([file for source in sources for file in self._files(source)])

    def inputs(self, step: Step) -> dict[str, Any]:
        """A step's inputs, as its rule takes them."""
        return {name: paths or [] for name, paths in step.inputs.items()} | {"sources": self.files(*step.sources)}

    def findings(self) -> Iterator[str]:
        """A line for each job whose results are there."""
        for name, job in self.jobs.items():
            try:
                yield f"{name}: {job.finding()}"
            except FileNotFoundError:  # the run had other targets
                continue


def without_braces(files: list[str]) -> list[str]:
    if braced := next((file for file in files if "{" in file), None):
        raise InputError(f"{braced}: Snakemake reads braces in a path as a wildcard; rename it")
    return files
