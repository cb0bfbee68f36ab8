package proc

import (
	"cmp"
	"context"
	"net"
	"os"
	"time"
)

// waitReadable takes over fd, and asks done now and whenever fd becomes readable.
func waitReadable(ctx context.Context, fd int, done func() bool) error {
	file := os.NewFile(uintptr(fd), "process")
	defer file.Close()
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = file.SetReadDeadline(time.Now()) })()
	if err := raw.Read(func(uintptr) bool { return done() }); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

func socketOption(conn *net.UnixConn, get func(fd int) (int, error)) (value int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(fd uintptr) { value, err = get(int(fd)) })
	return value, cmp.Or(controlErr, err)
}
