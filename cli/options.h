/* Turns the command line into an Invocation. Options may stand before or after the command. */
#pragma once

#include "cli/invocation.h"

/* Sets the invocation's command (NULL if none is named), arguments and options. */
bool options_parse(int argc, char **argv, Invocation *invocation, GError **error);

/* Prints the help of a command or, for NULL, of the program. */
void options_print_help(const Command *command);
