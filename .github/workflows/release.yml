name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { system: ubuntu-22.04, name: gavel-linux-x86_64, built: gavel }
          - { system: macos-latest, name: gavel-macos-aarch64, built: gavel }
          - { system: windows-latest, name: gavel-windows-x86_64.exe, built: gavel.exe }
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v7
      - run: cargo run --locked --release
      - run: cp target/release/${{ matrix.built }} ${{ matrix.name }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.name }}
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft gavel-*
        env:
          GH_TOKEN: ${{ github.token }}
