@rem Lints, type-checks and tests. Arguments go to pytest.
@"%~dp0scripts\bootstrap.cmd" check %*
