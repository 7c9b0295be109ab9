# timerctl's commands that show and steer runs.
