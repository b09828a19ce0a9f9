name: Installers

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  installers:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, windows-2025]
    defaults:
      run:
        shell: bash
    env:
      EARMARK_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      # electron-builder otherwise leaves a pull request's app unsigned, and macOS will not start that. No secret is used.
      CSC_FOR_PULL_REQUEST: 'true'
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm

      - name: Build
        run: npm run dist

      - name: Install the deb, and try the AppImage
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xauth strace ./release/*.deb
          earmark doctor
          "$(realpath release/*.AppImage)" doctor
          # The window must stay open, under the deb's own AppArmor profile, until `timeout` ends it.
          status=0
          xvfb-run -a timeout 15 earmark --window || status=$?
          test "$status" = 124
          # The tests run a copy, which that profile does not cover.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          echo "EARMARK_PACKAGED_APP=$(realpath release/*.deb)" >>"$GITHUB_ENV"

      - name: Install from the dmg
        if: runner.os == 'macOS'
        run: |
          hdiutil attach release/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/dmg"
          ditto "$RUNNER_TEMP/dmg/Earmark.app" /Applications/Earmark.app
          hdiutil detach "$RUNNER_TEMP/dmg"
          codesign --verify --deep --strict /Applications/Earmark.app
          /Applications/Earmark.app/Contents/Resources/bin/earmark doctor
          echo EARMARK_PACKAGED_APP=/Applications/Earmark.app >>"$GITHUB_ENV"

      - name: Run the Windows installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item release/Earmark-Setup-*.exe).FullName -ArgumentList /S -Wait
          $env:Path += ';' + [Environment]::GetEnvironmentVariable('Path', 'User')
          earmark doctor
          if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }
          $app = (Get-Item (Get-Command earmark).Source).Directory.Parent.Parent.FullName
          Add-Content $env:GITHUB_ENV "EARMARK_PACKAGED_APP=$app"

      - name: Fetch the speech model for the tests
        run: |
          model=$(node test/models/ctc.js)
          echo "EARMARK_CTC_MODEL=$model" >>"$GITHUB_ENV"

      - name: Test the packaged app
        run: npm test -- electron

      - name: Test installing with npm
        if: runner.os != 'Windows'
        run: npm test -- package

      - uses: actions/upload-artifact@v4
        with:
          name: earmark-${{ runner.os }}
          path: |
            release/*.deb
            release/*.AppImage
            release/*.dmg
            release/*.exe
          if-no-files-found: error
          compression-level: 0
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ runner.os }}
          path: test-results
