<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="13" skipped="1" tests="20" time="0.083" timestamp="2027-01-02T14:15:14.536940+00:00" hostname="host"><testcase classname="clip" name="clip.clip" file="clip.py" line="4" time="0.000"><failure message="005 Return the first characters of a text.&#10;006 &#10;007     &gt;&gt;&gt; clip(&quot;doc&quot;, 2)&#10;008     'do'&#10;009     &gt;&gt;&gt; clip(&quot;DOC&quot;, 2)&#10;Expected:&#10;    'DO'&#10;Got:&#10;    'do'&#10;&#10;/home/dev/pytest/clip.py:9: DocTestFailure">005 Return the first characters of a text.
006 
007     &gt;&gt;&gt; clip("doc", 2)
008     'do'
009     &gt;&gt;&gt; clip("DOC", 2)
Expected:
    'DO'
Got:
    'do'

/home/dev/pytest/clip.py:9: DocTestFailure</failure></testcase><testcase classname="tests.test_clip" name="test_several" file="tests/test_clip.py" line="6" time="0.000"><failure message="AssertionError: assert 'ab' == 'AB'&#10;  &#10;  - AB&#10;  + ab">tests/test_clip.py:9: in test_several
    assert clip("ABC", 2) == "AB"
E   AssertionError: assert 'ab' == 'AB'
E     
E     - AB
E     + ab</failure></testcase><testcase classname="tests.test_clip" name="test_rows[hello-2-he]" file="tests/test_clip.py" line="12" time="0.004" /><testcase classname="tests.test_clip" name="test_rows[a b-2-a ]" file="tests/test_clip.py" line="12" time="0.000"><failure message="AssertionError: assert 'a' == 'a '&#10;  &#10;  - a &#10;  + a">tests/test_clip.py:24: in test_rows
    assert clip(text, width) == want
E   AssertionError: assert 'a' == 'a '
E     
E     - a 
E     + a</failure></testcase><testcase classname="tests.test_clip" name="test_rows[-3-]" file="tests/test_clip.py" line="12" time="0.000"><failure message="IndexError: string index out of range">tests/test_clip.py:24: in test_rows
    assert clip(text, width) == want
           ^^^^^^^^^^^^^^^^^
clip.py:12: in clip
    first = text[0]
            ^^^^^^^
E   IndexError: string index out of range</failure></testcase><testcase classname="tests.test_clip" name="test_rows[capital]" file="tests/test_clip.py" line="12" time="0.000"><failure message="AssertionError: assert 't' == 'T'&#10;  &#10;  - T&#10;  + t">tests/test_clip.py:24: in test_rows
    assert clip(text, width) == want
E   AssertionError: assert 't' == 'T'
E     
E     - T
E     + t</failure></testcase><testcase classname="tests.test_clip" name="test_rows[\xc9cole-1-\xc9]" file="tests/test_clip.py" line="12" time="0.005"><failure message="AssertionError: assert 'é' == 'É'&#10;  &#10;  - É&#10;  + é">tests/test_clip.py:24: in test_rows
    assert clip(text, width) == want
E   AssertionError: assert 'é' == 'É'
E     
E     - É
E     + é</failure></testcase><testcase classname="tests.test_clip" name="test_lists[a b-want0]" file="tests/test_clip.py" line="26" time="0.000" /><testcase classname="tests.test_clip" name="test_lists[a  b-want1]" file="tests/test_clip.py" line="26" time="0.000"><failure message="AssertionError: assert ['a', '', 'b'] == ['a', 'b']&#10;  &#10;  At index 1 diff: '' != 'b'&#10;  Left contains one more item: 'b'&#10;  Use -v to get more diff">tests/test_clip.py:29: in test_lists
    assert words(text) == want
E   AssertionError: assert ['a', '', 'b'] == ['a', 'b']
E     
E     At index 1 diff: '' != 'b'
E     Left contains one more item: 'b'
E     Use -v to get more diff</failure></testcase><testcase classname="tests.test_clip" name="test_loop" file="tests/test_clip.py" line="31" time="0.000"><failure message="AssertionError: assert 'tw' == 'Tw'&#10;  &#10;  - Tw&#10;  + tw">tests/test_clip.py:34: in test_loop
    assert clip(text, 2) == want
E   AssertionError: assert 'tw' == 'Tw'
E     
E     - Tw
E     + tw</failure></testcase><testcase classname="tests.test_clip" name="test_negative" file="tests/test_clip.py" line="36" time="0.000"><failure message="Failed: DID NOT RAISE ValueError">tests/test_clip.py:38: in test_negative
    with pytest.raises(ValueError):
E   Failed: DID NOT RAISE ValueError</failure></testcase><testcase classname="tests.test_clip" name="test_reversed" file="tests/test_clip.py" line="41" time="0.000"><failure message="AssertionError: assert '&lt;A&amp;' == '&lt;a&amp;'&#10;  &#10;  - &lt;a&amp;&#10;  + &lt;A&amp;">tests/test_clip.py:43: in test_reversed
    assert "&lt;A&amp;" == clip("&lt;A&amp;B&gt;", 3)
E   AssertionError: assert '&lt;A&amp;' == '&lt;a&amp;'
E     
E     - &lt;a&amp;
E     + &lt;A&amp;</failure></testcase><testcase classname="tests.test_clip" name="test_long" file="tests/test_clip.py" line="45" time="0.000"><failure message="AssertionError: assert 'the quick br...runs far away' == 'the quick br...runs far away'&#10;  &#10;  - the quick brown fox jumps over the Lazy dog and runs far away&#10;  ?                                    ^&#10;  + the quick brown fox jumps over the lazy dog and runs far away&#10;  ?                                    ^">tests/test_clip.py:48: in test_long
    assert clip(text, 100) == text
E   AssertionError: assert 'the quick br...runs far away' == 'the quick br...runs far away'
E     
E     - the quick brown fox jumps over the Lazy dog and runs far away
E     ?                                    ^
E     + the quick brown fox jumps over the lazy dog and runs far away
E     ?                                    ^</failure></testcase><testcase classname="tests.test_clip" name="test_skipped" file="tests/test_clip.py" line="50" time="0.000"><skipped type="pytest.skip" message="not yet">/home/dev/pytest/tests/test_clip.py:51: not yet</skipped></testcase><testcase classname="tests.test_clip.TestPassing" name="test_several" file="tests/test_clip.py" line="56" time="0.000" /><testcase classname="tests.test_clip.ClipCase" name="test_equal" file="tests/test_clip.py" line="61" time="0.000"><failure message="AssertionError: 'u' != 'U'&#10;- u&#10;+ U">tests/test_clip.py:64: in test_equal
    self.assertEqual(clip("Unit", 1), "U")
E   AssertionError: 'u' != 'U'
E   - u
E   + U</failure></testcase><testcase classname="tests.test_clip.ClipCase" name="test_subtests" file="tests/test_clip.py" line="65" time="0.001"><failure message="AssertionError: 's' != 'S'&#10;- s&#10;+ S">tests/test_clip.py:69: in test_subtests
    self.assertEqual(clip(text, 1), want)
E   AssertionError: 's' != 'S'
E   - s
E   + S</failure></testcase><testcase classname="tests.test_other" name="test_several" file="tests/test_other.py" line="3" time="0.000" /></testsuite></testsuites>