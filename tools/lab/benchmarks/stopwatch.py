"""stopwatch.py REPORT LIMIT COMMAND...: runs the command, for at most LIMIT seconds unless that is 0, and
writes its status, seconds, processor seconds and peak resident KiB to the file REPORT.

Linux starts a child's peak memory from its parent's, so the parent must be small: this one takes under 10 MB.
"""

import os
import signal
import sys
import time

if __name__ == "__main__":
    report, limit, *command = sys.argv[1:]
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, setsigdef=[signal.SIGPIPE])
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, float(limit))
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    with open(report, "w") as file:
        print(
            os.waitstatus_to_exitcode(status),
            seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss,
            file=file,
        )
