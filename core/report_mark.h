/* The file by which the top of a report that jobaudit wrote is known. It lists the files. */
#pragma once

#define REPORT_MARK_FOLDER ".jobaudit"
#define REPORT_MARK REPORT_MARK_FOLDER "/files"
