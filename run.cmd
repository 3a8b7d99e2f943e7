@rem Sets Lull up in .venv, puts `lull` on your PATH, then serves. Arguments go to `lull serve`.
@"%~dp0scripts\bootstrap.cmd" run %*
