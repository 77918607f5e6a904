"""Shards and sweep databases that release 0.1.0 wrote (format 1) still merge and open."""
import gzip

from support import ROOT, ProgramTest


class ReleasedSweep(ProgramTest):
    """The files hold `sweep scenarios/packing.yaml --vary pool/general=12,18 --seeds 6`."""

    def setUp(self):
        super().setUp()
        for name in ("shard-1", "shard-2", "sweep"):
            archive = ROOT / f"tests/cli/data/format-1-{name}.db.gz"
            self.write(f"{name}.db", gzip.decompress(archive.read_bytes()))

    def test_shards_merge_into_the_released_results(self):
        output = self.schedsim("merge", "shard-1.db", "shard-2.db", "-o", "merged.db").stdout
        self.assertRegex(output, r"Peak nodes in use +12 +18 \*")
        sql = "SELECT * FROM results WHERE value IS NOT NULL ORDER BY variant, seed, metric"
        self.assertEqual(self.rows(sql, "merged.db"), self.rows(sql, "sweep.db"))

    def test_a_sweep_is_checked_and_reported(self):
        self.schedsim("merge", "sweep.db", "--fail-if", "nodes>+6")
        self.schedsim("merge", "sweep.db", "--fail-if", "nodes>+5", status=1)
        self.assertIn("pool/general=18", self.schedsim("report", "sweep.db", "-o", "-").stdout)
