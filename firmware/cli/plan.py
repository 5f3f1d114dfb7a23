"""`bluesday plan`"""

from argparse import Namespace

from firmware.cli.console import Console
from firmware.cli.options import settings_for
from firmware.core.weeks import dates_in_words
from firmware.storage import clock
from firmware.storage.files import Home
from firmware.storage.plans import load_plans


def main(args: Namespace, console: Console) -> None:
    plans = load_plans(Home.find().history, clock.now().date(), settings_for(args).first_day)
    for name, week in plans.by_name.items():
        today = " Today is one of them." if plans.today in week.dates else ""
        words = dates_in_words(week.dates) or "no plan"
        console.say(
            week.to_json(), f"{name.capitalize()} week, from {dates_in_words([week.start])}: {words}.{today}"
        )
    if plans.undated:
        console.tell(f"{plans.undated.days.summary()} will get their week once the clock is set.")
