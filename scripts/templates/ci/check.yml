# Checks and fuzzes your allocator. Copy this to .github/workflows/, set PLUGIN and PLUGIN_CFLAGS,
# and set the repository variables HANDLEBENCH_REPOSITORY (owner/name) and HANDLEBENCH_REF.
name: Check the allocator
on:
  push:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
permissions:
  contents: read
env:
  PLUGIN: tests/my-pool.c
  PLUGIN_CFLAGS: -Iinclude
  SECONDS_PER_ENGINE: ${{ github.event_name == 'schedule' && 1800 || 60 }}
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.HANDLEBENCH_REPOSITORY }}
          ref: ${{ vars.HANDLEBENCH_REF }}
          path: .handlebench
      # A cache entry never changes, so each run saves a new one and starts from the latest.
      - uses: actions/cache@v4
        with:
          path: handle-corpus
          key: handle-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: handle-corpus-
      - name: Check
        run: .handlebench/scripts/run check --impl "$PLUGIN" --cflags "$PLUGIN_CFLAGS" --out handle-results/check
      - name: Fuzz
        run: |
          for engine in libfuzzer afl; do
            .handlebench/scripts/run fuzz --impl "$PLUGIN" --cflags "$PLUGIN_CFLAGS" \
              --engine "$engine" --time "$SECONDS_PER_ENGINE" --jobs "$(nproc)" \
              --corpus handle-corpus --out "handle-results/$engine"
          done
      - name: Summarise
        if: ${{ !cancelled() }}
        run: find handle-results -name summary.md -exec cat {} + >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: handle-results
          path: handle-results
