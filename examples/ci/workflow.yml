name: scoopc
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install scoopc
        run: cargo install --locked --git "$SCOOPC_URL" scoopc
        env:
          SCOOPC_URL: ${{ vars.SCOOPC_URL }}
      - name: Check
        run: make verify SCOOPC_FLAGS="--keep-going --baseline baseline.json --sarif scoopc.sarif"
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('scoopc.sarif') != '' }}
        with:
          sarif_file: scoopc.sarif
