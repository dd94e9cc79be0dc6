<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="5" failures="0" skipped="0" tests="5" time="0.326" timestamp="2027-01-02T14:15:14.935005+00:00" hostname="host"><testcase classname="" name="clip" time="0.000"><error message="collection failure">/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/python.py:528: in importtestmodule
    mod = import_path(
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/pathlib.py:640: in import_path
    importlib.import_module(module_name)
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1204: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1176: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1147: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:690: in _load_unlocked
    ???
&lt;frozen importlib._bootstrap_external&gt;:936: in exec_module
    ???
&lt;frozen importlib._bootstrap_external&gt;:1074: in get_code
    ???
&lt;frozen importlib._bootstrap_external&gt;:1004: in source_to_code
    ???
&lt;frozen importlib._bootstrap&gt;:241: in _call_with_frames_removed
    ???
E     File "/home/dev/pytest/clip.py", line 18
E       def broken(:
E                  ^
E   SyntaxError: invalid syntax</error></testcase><testcase classname="" name="tests.test_clip" time="0.000"><error message="collection failure">/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/python.py:528: in importtestmodule
    mod = import_path(
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/pathlib.py:640: in import_path
    importlib.import_module(module_name)
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1204: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1176: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1147: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:690: in _load_unlocked
    ???
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/assertion/rewrite.py:185: in exec_module
    exec(co, module.__dict__)
tests/test_clip.py:4: in &lt;module&gt;
    from clip import clip, words
E     File "/home/dev/pytest/clip.py", line 18
E       def broken(:
E                  ^
E   SyntaxError: invalid syntax</error><error message="collection failure">/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/python.py:528: in importtestmodule
    mod = import_path(
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/pathlib.py:640: in import_path
    importlib.import_module(module_name)
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1204: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1176: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1147: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:690: in _load_unlocked
    ???
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/assertion/rewrite.py:185: in exec_module
    exec(co, module.__dict__)
tests/test_clip.py:4: in &lt;module&gt;
    from clip import clip, words
E     File "/home/dev/pytest/clip.py", line 18
E       def broken(:
E                  ^
E   SyntaxError: invalid syntax</error></testcase><testcase classname="" name="tests.test_other" time="0.000"><error message="collection failure">/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/python.py:528: in importtestmodule
    mod = import_path(
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/pathlib.py:640: in import_path
    importlib.import_module(module_name)
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1204: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1176: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1147: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:690: in _load_unlocked
    ???
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/assertion/rewrite.py:185: in exec_module
    exec(co, module.__dict__)
tests/test_other.py:1: in &lt;module&gt;
    from clip import clip
E     File "/home/dev/pytest/clip.py", line 18
E       def broken(:
E                  ^
E   SyntaxError: invalid syntax</error><error message="collection failure">/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/python.py:528: in importtestmodule
    mod = import_path(
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/pathlib.py:640: in import_path
    importlib.import_module(module_name)
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1204: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1176: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1147: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:690: in _load_unlocked
    ???
/home/dev/.pyenv/versions/3.11.7/lib/python3.11/site-packages/_pytest/assertion/rewrite.py:185: in exec_module
    exec(co, module.__dict__)
tests/test_other.py:1: in &lt;module&gt;
    from clip import clip
E     File "/home/dev/pytest/clip.py", line 18
E       def broken(:
E                  ^
E   SyntaxError: invalid syntax</error></testcase></testsuite></testsuites>