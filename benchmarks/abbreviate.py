"""Time `nameguess abbreviate` on lists of growing length, and with a corpus.

    python -m benchmarks.abbreviate [--sizes 1 2000 10000 100000] [--corpus PATH]

Phrases are distinct, seeded chains of two to five words. Times are CPU seconds of the whole command, on one thread.
It fails if the longest list runs below 500 phrases a second, or takes 1.5 times as long a phrase as the one before.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

WORDS = """国家 北京 上海 国际 人民 科学 技术 研究 管理 发展 经济 教育 环境 保护 社会 保险 信息 安全 质量 监督 农业 工业
交通 运输 能源 文化 体育 卫生 金融 贸易 合作 服务 工程 建设 资源 委员会 办公室 有限公司 大学 协会 中心 研究所"""
COMMAND = [sys.executable, "-c", "from nameguess.cli import main; main()", "abbreviate", "--format", "jsonl"]


def phrases(count: int) -> list[str]:
    random, words, found = Random(0), WORDS.split(), {}
    while len(found) < count:
        found["".join(random.sample(words, random.randint(2, 5)))] = None
    return list(found)


def measure(title: str, count: int, folder: Path, *options: str) -> float:
    """Print one row, and return the seconds that a phrase took."""
    listing, answers = folder / "list.txt", folder / "answers.jsonl"
    listing.write_text("\n".join(phrases(count)), "utf-8")
    environment = os.environ | {"OMP_NUM_THREADS": "1", "NAMEGUESS_RUNS": str(folder / "runs")}
    process = subprocess.Popen([*COMMAND, "--file", listing, "--output", answers, *options], env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and answers.read_bytes().count(b"\n") == count
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{title:<22}{count:>9,}{seconds:>9.2f}{count / seconds:>11,.0f}{usage.ru_maxrss / 1024:>7.0f}", flush=True)
    return seconds / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 2000, 10_000, 100_000])
    parser.add_argument("--corpus")
    arguments = parser.parse_args()
    print(f"{'':<22}{'phrases':>9}{'seconds':>9}{'phrases/s':>11}{'MB':>7}")
    with tempfile.TemporaryDirectory() as folder:
        times = [measure("no search", size, Path(folder)) for size in arguments.sizes]
        if arguments.corpus:
            measure("corpus, indexing it", 1, Path(folder), "--corpus", arguments.corpus)
            measure("corpus, indexed", 1000, Path(folder), "--corpus", arguments.corpus)
    if times[-1] > 1 / 500 or times[-1] > 1.5 * times[-2:][0]:
        sys.exit("too slow, or not linear")


if __name__ == "__main__":
    main()
