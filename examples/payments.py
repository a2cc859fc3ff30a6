"""Writes made-up accounts and payments for docs/tutorial-fraud.md.

    python3 examples/payments.py bank

A few accounts are mules, which collect money from many strangers. Most large payments to them are fraud.
"""

import csv
import datetime
import random
import sys
from pathlib import Path

ACCOUNTS, MULES, PAYMENTS = 1500, 45, 20_000


def write(folder: Path) -> None:
    draw = random.Random(0)
    names = [f"A{number:05d}" for number in draw.sample(range(100_000), ACCOUNTS)]
    mules = names[:MULES]
    contacts = {name: draw.sample(names, 4) for name in names}
    folder.mkdir()
    with (folder / "accounts.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["account", "years_open"])
        rows.writerows(
            sorted((name, round(draw.expovariate(1 / (2 if name in mules else 6)), 1)) for name in names)
        )
    with (folder / "payments.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["payment_id", "payer", "payee", "amount", "day", "fraud"])
        for number in range(PAYMENTS):
            payer, fraud = draw.choice(names), draw.random() < 0.03
            payee = draw.choice(mules if fraud and draw.random() < 0.9 else contacts[payer])
            amount = draw.lognormvariate(5 if fraud else 4, 1)
            day = datetime.date(2024, 1, 1) + datetime.timedelta(number * 300 // PAYMENTS)
            rows.writerow([f"P{number}", payer, payee, f"{amount:.2f}", day, "yes" if fraud else "no"])


if __name__ == "__main__":
    write(Path(sys.argv[1]))
