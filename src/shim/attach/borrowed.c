#include "shim/attach/borrowed.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim/attach/worker.h"

_Static_assert(offsetof(struct borrowed_frame, rcx) == 120, "FRAME_RCX");
_Static_assert(offsetof(struct borrowed_frame, restart) == 136, "FRAME_RESTART");
_Static_assert(offsetof(struct borrowed_frame, arguments.flags) == 176, "FRAME_FLAGS");
_Static_assert(sizeof(struct borrowed_frame) == 192, "FRAME_RESUME_AT");

static uint64_t interrupting_signals(const struct borrowed_frame *frame)
{
	uint64_t signals = 0;

	for (int bit = 0; bit < 64; bit++) {
		struct sigaction action;

		if (sigaction(bit + 1, NULL, &action) != 0 || action.sa_handler == SIG_DFL ||
		    action.sa_handler == SIG_IGN)
			continue;
		if (!(action.sa_flags & SA_RESTART) ||
		    !(frame->arguments.flags & BORROW_SA_RESTART_HOLDS))
			signals |= UINT64_C(1) << bit;
	}
	return signals & ~frame->signal_mask;
}

static bool is_stream_socket(int fd)
{
	int type = 0;
	socklen_t size = sizeof(type);

	return getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

/* Moves the rest of the bytes that the thread asked for, and adds them to its result. */
static void finish_pieces(struct borrowed_frame *frame)
{
	const struct iovec whole = { (void *)frame->rsi, frame->rdx };
	const struct msghdr *message = (const void *)frame->rsi;
	const struct iovec *pieces = &whole;
	long call = (long)frame->arguments.syscall;
	uint64_t flags = frame->r10;
	uint64_t skip = frame->rax;
	size_t count = 1;

	if (call == SYS_writev) {
		pieces = (const void *)frame->rsi;
		count = frame->rdx;
		call = SYS_write;
	} else if (call == SYS_sendmsg || call == SYS_recvmsg) {
		pieces = message->msg_iov;
		count = message->msg_iovlen;
		flags = frame->rdx;
		call = call == SYS_sendmsg ? SYS_sendto : SYS_recvfrom;
	}
	/* On any other socket, the rest would be another message. */
	if (call != SYS_write && call != SYS_read && !is_stream_socket((int)frame->rdi))
		return;

	for (; count; pieces++, count--) {
		uint64_t done = skip < pieces->iov_len ? skip : pieces->iov_len;
		long left = (long)(pieces->iov_len - done);
		long moved = left ? syscall(call, frame->rdi, (char *)pieces->iov_base + done, left,
					    flags, NULL, NULL)
				  : 0;

		skip -= done;
		frame->rax += moved > 0 ? moved : 0;
		if (moved != left)
			return;
	}
}

static void finish_transfer(struct borrowed_frame *frame)
{
	const uint64_t done = frame->rax;
	long moved = 0;

	if (frame->arguments.syscall == SYS_getrandom)
		moved = syscall(SYS_getrandom, frame->rdi + done, frame->rsi - done, frame->rdx);
	else if (frame->arguments.syscall == SYS_sendfile)
		moved = syscall(SYS_sendfile, frame->rdi, frame->rsi, frame->rdx,
				frame->r10 - done);
	else if (frame->arguments.syscall == SYS_copy_file_range)
		moved = syscall(SYS_copy_file_range, frame->rdi, frame->rsi, frame->rdx, frame->r10,
				frame->r8 - done, frame->r9);
	else
		finish_pieces(frame);
	frame->rax += moved > 0 ? moved : 0;
}

void borrowed_thread_main(struct borrowed_frame *frame)
{
	int saved_errno = errno;

	if (!(frame->arguments.flags & BORROW_NO_WORKER))
		worker_start_for_borrower(frame->arguments.token, frame->arguments.secret);
	if (frame->restart)
		frame->interrupting = interrupting_signals(frame);
	if (frame->arguments.flags & BORROW_TRANSFER_WAS_CUT) {
		syscall(SYS_rt_sigprocmask, SIG_SETMASK, &frame->signal_mask, NULL,
			sizeof(frame->signal_mask));
		finish_transfer(frame);
	}
	errno = saved_errno;
}
