"""Splitting all of Kuruntokai, in feet and as its edition splits it."""

import time

import dravida
from dravida.data.corpora import CORPORA

if __name__ == "__main__":
    poems = [poem for table in CORPORA["kuruntokai"].tables().values() for poem in table["verse"] + table["words"]]
    splitter, started = dravida.load("reform-tamil"), time.process_time()
    words = sum(len(poem.split()) for poem in splitter.predict(poems))
    print(f"{words:,} words, {words / (time.process_time() - started):,.0f} a CPU second")
