"""A person's actions arrive whole and in order, or the page says that they did not."""

import pytest
from playwright.sync_api import expect

from browser import own_page
from harness import eventually
from playing import call, click, line_up, next_prompt, order, phase, rows
from servers import playing


class Link:
    """Holds back the page's first action, as a connection that stalls."""

    def __init__(self, page):
        self.sent, self._held, self._page = [], None, page
        page.route("**/order?*", self._take)

    def _take(self, route):
        if (kind := route.request.post_data_json["type"]) != "shown":
            self.sent.append(kind)
            if len(self.sent) == 1:
                self._held = route
                return
        route.continue_()

    @property
    def held(self):
        return eventually(lambda: self._page.wait_for_timeout(10) or self._held)


@pytest.fixture
def stalled(chromium):
    """The page in the first turn, its link, the server's URL and its view."""
    with playing(*rows()) as url, own_page(chromium, reduced_motion="reduce") as page:
        view = line_up(url)
        page.goto(url)
        phase(page, "turn")
        yield page, Link(page), url, view


def told(url):
    return [line["text"] for line in call(url, "state")["log"]]


def test_over_a_slow_link_a_move_and_the_end_behind_it_both_arrive(stalled):
    page, link, url, _ = stalled
    click(page, 1, 1)
    page.click("#end")
    expect(page.locator("#sending")).to_be_visible()
    link.held.continue_()
    expect(page.locator("#headline")).to_have_text("Your turn: L1 gunner")
    assert told(url) == ["L0 gunner moves from [0, 1] to [1, 1]."]
    assert call(url, "state")["state"]["turn"] == 1
    expect(page.locator("#sending")).to_be_hidden()
    assert page.inner_text("#undelivered") + page.inner_text("#refusal") == ""


def test_an_end_behind_a_whole_turn_does_not_end_the_next_one(stalled):
    page, link, url, _ = stalled
    click(page, 2, 1)
    click(page, 4, 1)
    page.keyboard.press("e")
    link.held.continue_()
    expect(page.locator("#headline")).to_have_text("Your turn: L1 gunner")
    expect(page.locator("#sending")).to_have_attribute("hidden", "")
    assert link.sent == ["move", "attack", "end"]
    assert "moves from [0, 1] to [2, 1]. L0 gunner aims at [4, 1], hits" in told(url)[0]
    assert call(url, "state")["state"]["turn"] == 1


@pytest.mark.parametrize("arrives", [False, True], ids=["order lost", "answer lost"])
def test_the_end_behind_a_lost_move_is_not_sent_and_the_page_says_so(stalled, arrives):
    page, link, url, view = stalled
    click(page, 1, 1)
    page.click("#end")
    if arrives:
        call(url, "order", link.held.request.post_data_json)
    link.held.abort()
    said = (
        "Your move may not have arrived: the arena did not answer. "
        "End turn was not sent, as what came before it failed."
    )
    expect(page.locator("#undelivered")).to_have_text(said)
    assert link.sent == ["move"]
    state = call(url, "state")["state"]
    assert (state["turn"], state["moved"]) == (0, arrives)

    assert order(url, "end") is None  # news do not wipe it, but the person's next action does
    next_prompt(page, url, view | {"prompt": view["prompt"] + arrives})
    expect(page.locator("#undelivered")).to_have_text(said)
    click(page, 1, 0)
    expect(page.locator("#undelivered")).to_be_empty()
    expect(page.locator("#log")).to_contain_text("L1 gunner moves")


def test_the_end_behind_a_refused_move_is_not_sent(stalled):
    page, link, url, _ = stalled
    click(page, 0, 0)
    page.click("#end")
    link.held.continue_()
    expect(page.locator("#undelivered")).to_contain_text("End turn was not sent")
    expect(page.locator("#refusal")).to_contain_text("L1 stands there")
    assert call(url, "state")["state"]["turn"] == 0


def test_a_move_that_arrives_after_a_later_action_is_refused(stalled):
    page, link, url, _ = stalled
    click(page, 1, 1)
    late = link.held.request.post_data_json
    link.held.abort()
    expect(page.locator("#undelivered")).not_to_be_empty()
    page.click("#end")
    expect(page.locator("#headline")).to_have_text("Your turn: L1 gunner")
    assert "too late" in call(url, "order", late)["refusal"]
    assert not call(url, "state")["state"]["moved"]
