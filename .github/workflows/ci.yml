name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: golang:1.26-bookworm
      # make e2e-local starts containers in namespaces of its own.
      options: --privileged --init --volume /var/tmp
    steps:
    - uses: actions/checkout@v5
      with: {fetch-depth: 0}
    - run: git config --global --add safe.directory "$PWD" && apt-get update -qq && apt-get install -qq -y bzip2
    - uses: mamba-org/setup-micromamba@v2
      with: {micromamba-binary-path: /usr/local/bin/micromamba, init-shell: none}
    - run: .ci/run
