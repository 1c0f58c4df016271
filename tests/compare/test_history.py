"""`history`: which files, in which order, and whom it blames."""

import random

import pytest

from support.results import answer, google_file, save, slow_down, stored_case


def record(reprise, level_at, count=16, context_at=lambda day: {}):
    """File names run against the dates."""
    chance = random.Random(1)
    for day in range(count):
        times = {"kernel": level_at(day) * chance.gauss(1, 0.004), "other": chance.gauss(50, 0.2)}
        context = {"date": f"2026-03-{day + 1:02}T12:00:00+00:00", "commit": f"c{day}"}
        save(reprise, f"runs/{count - day}.json", google_file(times, **context | context_at(day)))
    return "runs"


def changes(history):
    return [
        (
            c["benchmark"],
            c["kind"],
            c["before"]["commit"],
            c["after"]["commit"],
            round(c["ratio"], 1),
        )
        for c in history["changes"]
    ]


def test_a_step_in_our_reports_names_the_commits_on_either_side(reprise):
    for index in range(8):
        report, runs = stored_case("reduce", "f16")
        report["context"]["commit"] = f"{index}" * 40
        slow_down(runs["tuned"], (1.1 if index >= 5 else 1) + index % 3 / 1000)
        save(reprise, f"runs/{index}.json", report)
    result = reprise("history", "runs")
    assert result.status == 1
    (row,) = [line.split() for line in result.out.splitlines() if "reduce/" in line]
    assert row[:5] == ["reduce/f16/tuned", "step,", "slower", "4444444444", "5555555555"]


def test_drift_is_found_and_dates_give_the_order(reprise):
    folder = record(reprise, lambda day: 100 * 1.006**day)
    status, history = answer(reprise, "history", folder)
    assert (status, changes(history)) == (1, [("kernel", "drift", "c0", "c15", 1.1)])
    status, history = answer(reprise, "history", folder, "--by-name")
    assert (status, changes(history)) == (0, [("kernel", "drift", "c15", "c0", 0.9)])


def test_time_zones_are_respected(reprise):
    def context_at(day):
        return {"date": f"2026-03-01T{22 - day:02}:00:00-{2 * day:02}:00"}

    folder = record(reprise, lambda day: 100 if day < 3 else 200, 6, context_at)
    assert changes(answer(reprise, "history", folder)[1]) == [("kernel", "step", "c2", "c3", 2)]


def test_a_slowdown_that_was_mended_is_listed_and_does_not_fail(reprise):
    status, history = answer(
        reprise, "history", record(reprise, lambda d: 150 if 5 <= d < 10 else 100)
    )
    assert (status, [change[2] for change in changes(history)]) == (0, ["c4", "c9"])


@pytest.mark.parametrize(("nights", "status"), [(2, 0), (6, 1)])
def test_a_faster_level_must_last_to_be_expected_again(reprise, nights, status):
    folder = record(reprise, lambda day: 80 if 5 <= day < 5 + nights else 100)
    assert reprise("history", folder).status == status


def test_a_benchmark_that_was_removed_or_filtered_out_no_longer_fails(reprise):
    folder = record(reprise, lambda day: 100 if day < 8 else 200)
    assert reprise("history", folder).status == 1
    assert reprise("history", folder, "--filter=other").status == 0
    for day in range(1, 5):
        date = f"2026-04-0{day}T12:00:00+00:00"
        save(reprise, f"runs/later{day}.json", google_file({"other": 50}, date=date))
    status, history = answer(reprise, "history", folder)
    assert (status, history["missing"]) == (4, ["kernel has vanished after c15"])
    assert reprise("history", folder, "--removed=kernel").status == 0


def test_a_failure_and_an_interruption_are_pointed_out(reprise):
    for index in range(6):
        report, runs = stored_case("reduce", "f16")
        report["context"]["commit"] = f"c{index}"
        if index >= 4:
            runs["tuned"].update(status="fail", reason="the sum is wrong")
        if index == 2:
            report |= {"complete": False, "interrupted": "SIGTERM"}
        save(reprise, f"runs/{index}.json", report)
    status, history = answer(reprise, "history", "runs")
    assert (status, history["warnings"]) == (1, ["the run of c2 was interrupted by SIGTERM"])
    assert history["failures"] == ["reduce/f16/tuned has failed since c4: the sum is wrong"]


def test_a_slow_last_report_is_inconclusive(reprise):
    result = reprise("history", record(reprise, lambda day: 200 if day == 15 else 100))
    assert result.status == 4
    assert "in its last report, between c14 and c15" in result.out


def test_too_few_reports_are_inconclusive_and_a_foreign_one_is_named(reprise):
    folder = record(reprise, lambda day: 100, 3)
    assert reprise("history", folder).status == 4
    save(reprise, "runs/package.json", {})
    result = reprise("history", folder)
    assert result.status == 2
    assert "package.json" in result.err
