# Setting and editing timers with timerctl, and schedules in files.
