-- title: Jobs are submitted too fast
-- explanation: Each submission is a call that the scheduler must answer and write down. A tight
--   loop of them makes it slow to answer anyone else.
-- gain: One array is submitted in a moment, and can be cancelled as one.
-- unit: submissions
-- cost: 0.1
-- needs: submit
-- fix: pause
-- setting: rate 1 submissions a second that a burst must pass
-- setting: note_submissions 100 submissions in one burst for a note
-- setting: min_submissions 500 submissions in one burst for a warning
-- note: jobs >= note_submissions
-- warning: jobs >= min_submissions

-- part: findings
SELECT
    cluster,
    user,
    burst_submissions AS jobs,
    'At ' || local_time(burst_time) || ' you made ' || human_number(burst_submissions)
    || ' separate submissions in ' || human_duration(burst_s) || '.' AS summary
FROM user_summary
WHERE burst_submissions > 0;

-- part: judged
SELECT cluster, user, jobs AS judged FROM user_summary;
