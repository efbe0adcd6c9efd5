/* Builds the page's files into the library, each part as one C string. */

	.macro	part name, files:vararg
	.globl	\name
	.hidden	\name
	.type	\name, %object
\name:
	.irp	file, \files
	/* ccache knows to stand aside only if one space follows the directive. */
	.incbin "analysis/output/page/\file"
	.endr
	.byte	0
	.size	\name, . - \name
	.endm

	.section .rodata
	part	page_html, page.html
	part	page_style, page.css
	part	page_script, format.js, table.js, sections.js, findings.js, lanes.js, view.js, history.js, timeline.js, main.js

	.section .note.GNU-stack, "", %progbits
