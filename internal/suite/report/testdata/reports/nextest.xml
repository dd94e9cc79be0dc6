<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="8" failures="7" errors="0" uuid="64775261-3aab-437f-a193-cb789abf5b40" timestamp="2027-01-02T14:16:13.341+00:00" time="0.121">
    <testsuite name="sample" tests="6" disabled="0" errors="0" failures="6">
        <testcase name="tests::empty" classname="sample" timestamp="2027-01-02T14:16:13.342+00:00" time="0.035">
            <failure message="thread &apos;tests::empty&apos; (472) panicked at src/lib.rs:4:18" type="test failure with exit code 101">thread &apos;tests::empty&apos; (472) panicked at src/lib.rs:4:18:
index out of bounds: the len is 0 but the index is 0
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test tests::empty ... FAILED

failures:

failures:
    tests::empty

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 6 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;tests::empty&apos; (472) panicked at src/lib.rs:4:18:
index out of bounds: the len is 0 but the index is 0
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="tests::lists" classname="sample" timestamp="2027-01-02T14:16:13.342+00:00" time="0.040">
            <failure message="thread &apos;tests::lists&apos; (471) panicked at src/lib.rs:48:9" type="test failure with exit code 101">thread &apos;tests::lists&apos; (471) panicked at src/lib.rs:48:9:
assertion `left == right` failed
  left: [&quot;a&quot;, &quot;&quot;, &quot;b&quot;]
 right: [&quot;a&quot;, &quot;b&quot;]
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test tests::lists ... FAILED

failures:

failures:
    tests::lists

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 6 filtered out; finished in 0.01s

</system-out>
            <system-err>
thread &apos;tests::lists&apos; (471) panicked at src/lib.rs:48:9:
assertion `left == right` failed
  left: [&quot;a&quot;, &quot;&quot;, &quot;b&quot;]
 right: [&quot;a&quot;, &quot;b&quot;]
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="tests::rows" classname="sample" timestamp="2027-01-02T14:16:13.382+00:00" time="0.024">
            <failure message="thread &apos;tests::rows&apos; (476) panicked at src/lib.rs:26:13" type="test failure with exit code 101">thread &apos;tests::rows&apos; (476) panicked at src/lib.rs:26:13:
assertion `left == right` failed
  left: &quot;tw&quot;
 right: &quot;Tw&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test tests::rows ... FAILED

failures:

failures:
    tests::rows

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 6 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;tests::rows&apos; (476) panicked at src/lib.rs:26:13:
assertion `left == right` failed
  left: &quot;tw&quot;
 right: &quot;Tw&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="tests::reversed" classname="sample" timestamp="2027-01-02T14:16:13.381+00:00" time="0.027">
            <failure message="thread &apos;tests::reversed&apos; (475) panicked at src/lib.rs:43:9" type="test failure with exit code 101">thread &apos;tests::reversed&apos; (475) panicked at src/lib.rs:43:9:
assertion `left == right` failed
  left: &quot;a &quot;
 right: &quot;a&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test tests::reversed ... FAILED

failures:

failures:
    tests::reversed

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 6 filtered out; finished in 0.01s

</system-out>
            <system-err>
thread &apos;tests::reversed&apos; (475) panicked at src/lib.rs:43:9:
assertion `left == right` failed
  left: &quot;a &quot;
 right: &quot;a&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="tests::several" classname="sample" timestamp="2027-01-02T14:16:13.406+00:00" time="0.015">
            <failure message="thread &apos;tests::several&apos; (479) panicked at src/lib.rs:19:9" type="test failure with exit code 101">thread &apos;tests::several&apos; (479) panicked at src/lib.rs:19:9:
assertion `left == right` failed
  left: &quot;ab&quot;
 right: &quot;AB&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test tests::several ... FAILED

failures:

failures:
    tests::several

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 6 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;tests::several&apos; (479) panicked at src/lib.rs:19:9:
assertion `left == right` failed
  left: &quot;ab&quot;
 right: &quot;AB&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="tests::zero" classname="sample" timestamp="2027-01-02T14:16:13.408+00:00" time="0.029">
            <failure message="note: test did not panic as expected at src/lib.rs:37:8" type="test failure with exit code 101">note: test did not panic as expected at src/lib.rs:37:8</failure>
            <system-out>
running 1 test
test tests::zero - should panic ... FAILED

failures:

---- tests::zero stdout ----
note: test did not panic as expected at src/lib.rs:37:8

failures:
    tests::zero

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 6 filtered out; finished in 0.00s

</system-out>
            <system-err></system-err>
        </testcase>
    </testsuite>
    <testsuite name="sample::outside" tests="2" disabled="0" errors="0" failures="1">
        <testcase name="several" classname="sample::outside" timestamp="2027-01-02T14:16:13.421+00:00" time="0.018">
        </testcase>
        <testcase name="truth" classname="sample::outside" timestamp="2027-01-02T14:16:13.437+00:00" time="0.025">
            <failure message="thread &apos;truth&apos; (484) panicked at tests/outside.rs:10:5" type="test failure with exit code 101">thread &apos;truth&apos; (484) panicked at tests/outside.rs:10:5:
assertion failed: clip(&quot;Tom&quot;, 1).starts_with(&apos;T&apos;)
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test truth ... FAILED

failures:

failures:
    truth

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;truth&apos; (484) panicked at tests/outside.rs:10:5:
assertion failed: clip(&quot;Tom&quot;, 1).starts_with(&apos;T&apos;)
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
