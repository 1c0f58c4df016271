import pytest

from support.results import save, stored_case


@pytest.fixture
def hostile_name():
    return (
        "=cmd|'/C calc'!A0 </td><script>alert(1)</script><img src=x onerror=alert(2)> \"&amp;\","
        " *b* _i_ `c` [l](http://x.org) www.x.org ~~s~~ \\ ]]> \x1b[31m\x00\r\n# caf\u00e9"
    )


@pytest.fixture
def hostile_report(reprise, hostile_name):
    """The name stands wherever a user's text can."""
    report, runs = stored_case("reduce", "f16")
    report["context"] |= dict.fromkeys(("command", "commit", "cpu", "date"), hostile_name)
    report["context"]["gpu"]["name"] = hostile_name
    case = report["cases"][0]
    case |= {"workload": hostile_name, "case": hostile_name}
    case["params"][hostile_name] = hostile_name
    runs["tuned"] |= {"impl": hostile_name, "pictures": {hostile_name: hostile_name}}
    runs["tuned"]["checks"][0]["name"] = hostile_name
    runs["split"] |= {"status": "fail", "reason": hostile_name}
    report["cases"].append(case | {"case": "other", "params": case["params"] | {"n": 5}})
    return save(reprise, "hostile.json", report)
