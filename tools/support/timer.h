/* One timer for the process, which calls a function on a thread of its own. */
#ifndef SUPPORT_TIMER_H
#define SUPPORT_TIMER_H

/* Does nothing if it is already started, or if no thread can be had. */
void timer_start(int seconds, void (*ring)(void));

/* Once this returns, `ring` has either run or never will. */
void timer_stop(void);

#endif
