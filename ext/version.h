/* The release. Packaging reads it from here. */
#ifndef FTRACE_EXT_VERSION_H
#define FTRACE_EXT_VERSION_H

#define FTRACE_VERSION "0.2.0"

#endif
