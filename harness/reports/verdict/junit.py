"""The gate's findings as JUnit XML: a failure for a regression, an error for an open question."""

from xml.etree import ElementTree

from harness.model.verdict import Finding, Judgement
from harness.reports.text import printable
from harness.reports.verdict.judgement import sentence, subject

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def verdict_junit(judgement: Judgement) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="harness regress")
    properties = ElementTree.SubElement(suite, "properties")
    for name in ("baseline", "candidate", "threshold", "verdict", "seed"):
        value = printable(str(getattr(judgement, name)))
        ElementTree.SubElement(properties, "property", name=name, value=value)
    tags = []
    for finding in judgement.findings:
        if finding.gated or finding.quantity != "time":  # a component is named by its operations
            names = {"classname": printable(finding.name), "name": printable(subject(finding))}
            case = ElementTree.SubElement(suite, "testcase", names)
            tags.append(tag := _tag(finding))
            text = printable(sentence(finding))
            message = {} if tag == "system-out" else {"message": text}
            ElementTree.SubElement(case, tag, message).text = text
    for element in (root, suite):
        element.set("tests", str(len(tags)))
        element.attrib |= {name: str(tags.count(tag)) for name, tag in _COUNTS.items()}
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _tag(finding: Finding) -> str:
    if finding.status == "skipped":
        return "skipped"
    return {"regressed": "failure", "inconclusive": "error"}.get(finding.verdict, "system-out")
