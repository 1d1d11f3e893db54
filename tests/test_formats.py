"""JSON and its schema, the CI formats, --output, and many images in one call."""

import json
import os
import shutil
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from command import copy_sample
from toolchain import SAMPLES, sample

import bootsim
from bootsim.batch import in_parallel
from bootsim.options import Options
from bootsim.render.digest import digest
from bootsim.render.github import github_annotations
from bootsim.render.junit import junit_xml
from bootsim.render.sarif import sarif_json

HELLO, DEAD = "sample:hello", "sample:null-vptr"


def closed(schema):
    """The published schema allows new keys. Ours must all be in it."""
    if not isinstance(schema, dict):
        return [closed(part) for part in schema] if isinstance(schema, list) else schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


def validate(document):
    schema = json.loads(files("bootsim").joinpath("report.schema.json").read_text())
    kind = "batch" if "images" in document else "difference" if "old" in document else "report"
    jsonschema.validate(document, {"$ref": f"#/$defs/{kind}", "$defs": closed(schema["$defs"])})
    jsonschema.validate(document, schema)


@pytest.mark.parametrize(
    "words",
    [
        ["trace", *(f"sample:{path.parent.name}" for path in SAMPLES.glob("*/sample.toml")), "missing.elf"],
        ["trace", HELLO, "--until", "exit", "-vv"],
        ["trace", "sample:vptr-lucky-order", "--ignore", "order-dependence", "--ignore", "hang"],
        ["trace", HELLO, "--budget", "stack=1"],
        ["diff", DEAD, HELLO],
        ["diff", HELLO, "sample:vptr-lucky-order"],
    ],
)
def test_json_follows_its_schema(bootsim_command, words):
    done = bootsim_command(*words, "--format", "json")
    validate(done.json)
    assert done.json["exit_status"] == done.status


@pytest.fixture
def images(project, monkeypatch):
    """Run from a folder inside the repository: a good image, a dead one and a damaged one."""
    copy_sample("hello", project / "good")
    copy_sample("null-vptr", project / "my, app")
    (project / "good/cut.elf").write_bytes(sample("hello").read_bytes()[:100])
    monkeypatch.chdir(project / "good")
    return "--board", "stm32f4", "hello.elf", "../my, app/null-vptr.elf", "cut.elf"


def test_junit(bootsim_command, images):
    done = bootsim_command("trace", *images, "--format", "junit")
    (suite,) = ElementTree.fromstring(done.out)
    good, dead, damaged = suite
    assert (done.status, [suite.get(key) for key in ("tests", "failures", "errors")]) == (2, ["3", "1", "1"])
    assert (good.get("name"), [child.tag for child in good]) == ("good/hello.elf", ["system-out"])
    assert (dead.get("file"), dead.get("line")) == ("my, app/sensor.cpp", "7")
    assert dead.find("failure").get("type") == "use-before-construction"
    assert "cut.elf" in damaged.find("error").get("message")


def test_an_undecided_boot_passes_in_no_format(bootsim_command):
    def output(name):
        return bootsim_command("trace", HELLO, "--max-instructions", 300, "--format", name).out

    assert ElementTree.fromstring(output("junit")).find(".//error").get("type") == "undecided"
    assert not json.loads(output("sarif"))["runs"][0]["invocations"][0]["executionSuccessful"]
    assert output("github").startswith("::warning ")


def test_sarif(bootsim_command, images):
    log = bootsim_command("trace", *images, "--format", "sarif").json
    (run,) = log["runs"]
    (result,) = run["results"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", "use-before-construction", "error")
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%2C%20app/sensor.cpp", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 7},
    }
    assert "cut.elf" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_without_sources_the_image_is_the_location(bootsim_command):
    shutil.copy(sample("null-vptr"), "fw.elf")
    (result,) = bootsim_command("trace", "fw.elf", "--format", "sarif").json["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "fw.elf"


def test_github(bootsim_command, images):
    dead, damaged, tally = bootsim_command("trace", *images, "--format", "github").out.splitlines()
    assert dead.startswith("::error file=my%2C app/sensor.cpp,line=7,title=use-before-construction in ")
    assert "%0A  sensor.cpp:7 | return opaque->read();" in dead
    assert damaged.startswith("::error title=bootsim cannot use good/cut.elf::")
    assert tally == "3 images: 1 ok, 1 failed, 1 unusable"
    assert "file=sensor.cpp," in bootsim_command("trace", *images, "--format", "github", "--root", "../my, app").out


def test_odd_names_stay_text():
    odd = "größe<&>]]>\x1b\x00\n::notice::100%0A {0} [a](b)"
    report = bootsim.trace(sample("null-vptr"), "stm32f4")
    report = report._replace(firmware=odd.replace("\0", ""), findings=(report.errors[0]._replace(message=odd),))
    digests = [digest(report, Path(), Options())]
    message = ElementTree.fromstring(junit_xml(digests)).find(".//failure").get("message")
    assert message.startswith("größe<&>]]>\\x1b\\x00\\n")
    annotation, _ = github_annotations(digests).splitlines()
    assert "100%250A" in annotation and annotation.isprintable()
    assert "{{0}} \\[a\\](b)" in json.loads(sarif_json(digests))["runs"][0]["results"][0]["message"]["text"]


@pytest.mark.parametrize(
    ("file", "start"),
    [
        ("r.xml", "<?xml"),
        ("r.json", '{\n  "schema"'),
        ("new/r.sarif", '{\n  "$schema"'),
        ("r.txt", "null-vptr.elf on"),
        ("r.html", "<!doctype html"),
    ],
)
def test_output_goes_by_its_suffix_and_the_log_keeps_the_diagnosis(bootsim_command, project, file, start):
    done = bootsim_command("trace", DEAD, "-o", file)
    assert done.status == 1 and "error[use-before-construction]" in done.out
    assert (project / file).read_text("utf-8").lower().startswith(start)


def test_perfetto_is_of_one_boot(bootsim_command):
    assert bootsim_command("trace", HELLO, "--format", "perfetto").json["traceEvents"]
    assert bootsim_command("trace", HELLO, DEAD, "--format", "perfetto").status == 2


def test_a_bad_image_replaces_the_last_results(bootsim_command):
    bootsim_command("trace", HELLO, "-o", "r.xml")
    assert bootsim_command("trace", "missing.elf", "-o", "r.xml").status == 2
    assert ElementTree.parse("r.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize("name", ["other.elf", "app"])
def test_output_does_not_overwrite_an_image(bootsim_command, project, name):
    shutil.copy(sample("hello"), name)
    assert bootsim_command("trace", "-o", name, HELLO).status == 2
    assert (project / name).read_bytes() == sample("hello").read_bytes()


@pytest.mark.parametrize(
    ("names", "status"),
    [("hello-m0 vptr-lucky-order", 0), ("hello-m0 hello", 3), ("hello null-vptr", 1), ("null-vptr none hello", 2)],
)
def test_the_worst_status_wins(bootsim_command, names, status):
    done = bootsim_command("trace", "--max-instructions", 800, *(f"sample:{name}" for name in names.split()))
    assert done.status == status
    assert done.out.splitlines()[-1].startswith(f"{len(names.split())} images: ")


def test_a_pool_gives_what_single_calls_give(bootsim_command):
    names = (DEAD, HELLO, "sample:hello-m0")
    alone = [bootsim_command("trace", name, "--format", "json").json for name in names]
    assert bootsim_command("trace", *names, "--format", "json", "-j", 2).json["images"] == alone


def fragile(job):
    return os._exit(1) if job == 2 else 12 // job


def excuse(job, how):
    return how


def test_a_crash_loses_one_result_only():
    results = list(in_parallel(fragile, [1, 0, 3, 2, 4, 2, 6], 2, excuse))
    assert results[1].startswith("ZeroDivisionError")
    assert results[:1] + results[2:] == [12, 4, "its process died", 3, "its process died", 2]
