name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12
      # test/Install and utils/check-unstable make mount namespaces, and an init process
      # must reap the bundled driver's compilers.
      options: --privileged --init
    steps:
      - name: Install what the next two steps need
        run: apt-get -qq update && apt-get -qq -y install bzip2 ca-certificates git
      - uses: actions/checkout@v4
        with:
          # The number of commits chooses the tests that run under sanitizers.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Build, lint and test
        run: git config --global safe.directory "$PWD" && .ci/run
