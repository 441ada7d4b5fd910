# Fails a pull request that makes your allocator more than 5% slower than at its merge base. Copy
# this to .github/workflows/, set PLUGIN and INCLUDE, and set the repository variables
# HANDLEBENCH_REPOSITORY (owner/name) and HANDLEBENCH_REF.
name: Gate the allocator's speed
on: pull_request
permissions:
  contents: read
env:
  PLUGIN: tests/my-pool.c
  INCLUDE: include
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.HANDLEBENCH_REPOSITORY }}
          ref: ${{ vars.HANDLEBENCH_REF }}
          path: .handlebench
      - name: Compare with the merge base
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git worktree add --detach .merge-base "$(git merge-base "$BASE" HEAD)"
          if [ ! -f ".merge-base/$PLUGIN" ]; then
            echo "::notice::$PLUGIN is new, so there is nothing to compare it with"
            exit 0
          fi
          .handlebench/scripts/run compare \
            --impl "old=.merge-base/$PLUGIN" --cflags "old=-I.merge-base/$INCLUDE" \
            --impl "new=$PLUGIN" --cflags "new=-I$INCLUDE" \
            --baseline old --fail-if-slower 5 --size 1000 --size 200000 --out handle-results
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('handle-results/summary.md') != '' }}
        run: cat handle-results/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: handle-results
          path: handle-results
          if-no-files-found: ignore
