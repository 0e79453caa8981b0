<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="gavel" tests="5" failures="1" errors="2" skipped="0" time="[..]">
  <testsuite name="spider" tests="5" failures="1" errors="2" skipped="0" time="[..]">
    <testcase classname="spider" name="cases/spider/2" time="[..]"/>
    <testcase classname="spider" name="cases/spider/10" time="[..]">
      <failure message="WA: line 1: expected 1, got 3" type="WA">WA: line 1: expected 1, got 3
diff (- expected, + got)
-   1 │ 1
+   1 │ 3
input
    1 │ 3 2 1
    2 │ 1 2 9
    3 │ 2 3 4
rerun: gavel cases/spider/10.in
</failure>
    </testcase>
    <testcase classname="spider" name="cases/spider/broken" time="[..]">
      <error message="JE: cases/spider/broken.in: line 2: xr must be xl + 1, but xl is 1 and xr is 3" type="JE">JE: cases/spider/broken.in: line 2: xr must be xl + 1, but xl is 1 and xr is 3
input
    1 │ 3 1 1
    2 │ 1 3 5
rerun: gavel cases/spider/broken.in
</error>
    </testcase>
    <testcase classname="spider" name="cases/spider/new" time="[..]">
      <error message="NA: there is no answer to check against; the nearest files are cases/spider/lost.out (see --layout, or `gavel record`)" type="NA">NA: there is no answer to check against; the nearest files are cases/spider/lost.out (see --layout, or `gavel record`)
output
    1 │ 3
input
    1 │ 3 2 1
    2 │ 1 2 9
    3 │ 2 3 4
rerun: gavel cases/spider/new.in
</error>
    </testcase>
    <testcase classname="spider" name="cases/spider/z" time="[..]"/>
  </testsuite>
</testsuites>
