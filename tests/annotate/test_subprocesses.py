import subprocess
import sys

_STOPPED_AT_WORK = """
import functools, threading, time
from annotate.jobs.subprocesses import finish_computing, in_processes

def jobs():
    begun.set()
    yield functools.partial(time.sleep, 0.1)

def work():
    for _ in in_processes(2, jobs()):
        print("done", flush=True)

begun = threading.Event()
threading.Thread(target=work, daemon=True).start()
begun.wait()
finish_computing()
begun.clear()
threading.Thread(target=work, daemon=True).start()
print("another began" if begun.wait(0.1) else "stopped")
"""


def test_a_stop_waits_for_the_computation_in_hand_and_lets_no_other_begin():
    command = [sys.executable, "-c", _STOPPED_AT_WORK]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert (ended.stdout.split(), ended.stderr) == (["done", "stopped"], "")
