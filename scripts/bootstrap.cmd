@echo off
rem Runs bootstrap.py with a Python that is new enough. Each is tried, as python.exe may only lead to the Microsoft Store.
setlocal
set "test=import sys; sys.exit(sys.version_info < (3, 11))"
set python=py -3
call %python% -c "%test%" >nul 2>nul
if "%errorlevel%"=="0" goto found
set python=python
call %python% -c "%test%" >nul 2>nul
if "%errorlevel%"=="0" goto found
set python=
for /f "delims=" %%p in ('uv python find --system --no-project ">=3.11" 2^>nul') do set python="%%p"
if defined python goto found
echo lull: Python 3.11 or newer is needed. Install it from python.org, or with: winget install Python.Python.3.13 1>&2
exit /b 1

:found
%python% "%~dp0bootstrap.py" %*
