# Builds with Microsoft's compiler, and replays the scenes on WARP. It has never been run.
name: msvc
on: workflow_dispatch
jobs:
  build:
    runs-on: windows-latest
    defaults:
      run:
        shell: cmd
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          for /f "usebackq delims=" %%i in (`vswhere -latest -property installationPath`) do call "%%i\VC\Auxiliary\Build\vcvars64.bat"
          set VCPKG_ROOT=%VCPKG_INSTALLATION_ROOT%
          cmake --preset msvc && cmake --build --preset msvc && cpack --config build-msvc\CPackConfig.cmake
      - name: Replay the scenes
        run: build-msvc\bin\barrier-tool suite traces --backend d3d12
      - uses: actions/upload-artifact@v4
        with:
          name: barrier-tool
          path: barrier-tool-*.zip
