#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

/* Steady, from no particular start. */
double clock_seconds(void);

#endif
