@echo off
rem The `earmark` command, run by the app's own Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
set "EARMARK_COMMAND=%~f0"
"%~dp0..\..\Earmark.exe" "%~dp0..\app\dist\cli.cjs" %*
exit /b %errorlevel%
