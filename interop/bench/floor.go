package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"time"
)

// openFloor returns a loop that moves the row's bytes and decodes nothing.
func openFloor(ctx context.Context, e endpoint, s script, callers int) (batch, io.Closer, error) {
	switch e.Link {
	case stdio:
		return stdioFloor(e, s, callers)
	case webSocket:
		sock, err := dialSocket(ctx, e.URL)
		return linesFloor(sock, sock, s, 1), sock, err
	case legacySSE:
		return sseFloor(ctx, e, s)
	default:
		return repeat(callers, func(ctx context.Context) error {
			size, err := post(ctx, e.URL, s.request)
			return verified(size > s.resultSize, err)
		}), nil, nil
	}
}

type closerFunc func() error

func (f closerFunc) Close() error { return f() }

func stdioFloor(e endpoint, s script, callers int) (batch, io.Closer, error) {
	cmd := exec.Command(e.Command[0], e.Command[1:]...)
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, nil, err
	}
	stop := closerFunc(func() error { return errors.Join(stdin.Close(), cmd.Wait()) })
	return linesFloor(stdin, stdout, s, callers), stop, nil
}

// linesFloor stands for concurrent callers by sending their requests in one write.
func linesFloor(w io.Writer, r io.Reader, s script, callers int) batch {
	requests := bytes.Repeat(append(s.request, '\n'), callers)
	replies := bufio.NewReaderSize(r, 1<<20)
	round := repeat(1, func(context.Context) error {
		_, err := w.Write(requests)
		for i := 0; i < callers && err == nil; i++ {
			err = skipLine(replies, s.resultSize)
		}
		return err
	})
	return func(ctx context.Context, n int) (time.Duration, error) { return round(ctx, n/callers) }
}

// skipLine reads a line, which must be at least minSize long.
func skipLine(r *bufio.Reader, minSize int) error {
	for size := 0; ; {
		part, err := r.ReadSlice('\n')
		size += len(part)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return verified(size >= minSize, err)
		}
	}
}

func sseFloor(ctx context.Context, e endpoint, s script) (batch, io.Closer, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, e.URL, nil)
	if err != nil {
		return nil, nil, err
	}
	stream, err := pooledHTTP.Do(req) //nolint:bodyclose // The caller closes it.
	if err != nil {
		return nil, nil, err
	}
	events := bufio.NewReaderSize(stream.Body, 1<<20)
	skipEvent := func(minSize int) error {
		return errors.Join(skipLine(events, 0), skipLine(events, minSize), skipLine(events, 0))
	}
	messages := strings.TrimSuffix(e.URL, string(legacySSE)) + "/messages"
	return repeat(1, func(ctx context.Context) error {
		if _, err := post(ctx, messages, s.request); err != nil {
			return err
		}
		return skipEvent(s.resultSize)
	}), stream.Body, skipEvent(0)
}

// post sends the headers that the protocol requires, and returns the reply's size.
func post(ctx context.Context, url string, body []byte) (int, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Header = postHeader
	response, err := pooledHTTP.Do(req)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(io.Discard, response.Body)
	return int(size), errors.Join(err, response.Body.Close())
}

var postHeader = http.Header{
	"Accept":               {"application/json, text/event-stream"},
	"Content-Type":         {"application/json"},
	"Mcp-Protocol-Version": {"2025-11-25"},
}
