package ws

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/gorilla/websocket"
)

const (
	protocolHeader = "Sec-Websocket-Protocol"
	bufferSize     = 32 << 10
	// maxProxyReply bounds the headers of a proxy's answer to CONNECT.
	maxProxyReply = 64 << 10
)

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// upgrade returns the socket or, if the server refuses, only its response.
func upgrade(req *http.Request, client *http.Client) (*websocket.Conn, *http.Response, error) {
	dialer, dial := dialerLike(client)
	proxy, err := takeHTTPProxy(dialer, req)
	if err != nil {
		return nil, nil, err
	}
	// The library heeds a context's deadline during the handshake, but not its cancellation.
	stop := func() bool { return true }
	dialer.NetDialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		firstHop := address
		if proxy != nil {
			firstHop = net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), "80"))
		}
		raw, err := dial(ctx, network, firstHop)
		if err != nil {
			return nil, err
		}
		stop = context.AfterFunc(req.Context(), func() { _ = raw.Close() })
		if proxy == nil {
			return raw, nil
		}
		if err := openTunnel(raw, proxy, address); err != nil {
			_ = raw.Close()
			return nil, err
		}
		return raw, nil
	}
	header := req.Header.Clone()
	dialer.Subprotocols = append([]string{"mcp"}, header[protocolHeader]...)
	delete(header, protocolHeader)
	target := *req.URL
	target.Scheme = "ws" + target.Scheme[len("http"):]

	socket, resp, err := dialer.DialContext(req.Context(), target.String(), header)
	if !stop() {
		return nil, nil, context.Cause(req.Context())
	}
	if errors.Is(err, websocket.ErrBadHandshake) {
		err = nil
	}
	return socket, resp, err
}

// dialerLike takes from the user's client what applies to a WebSocket.
func dialerLike(client *http.Client) (*websocket.Dialer, dialFunc) {
	dialer := &websocket.Dialer{
		Proxy: http.ProxyFromEnvironment, ReadBufferSize: bufferSize, WriteBufferSize: bufferSize,
	}
	dial := new(net.Dialer).DialContext
	if client == nil {
		return dialer, dial
	}
	dialer.Jar = client.Jar
	settings, ok := client.Transport.(*http.Transport)
	if !ok {
		return dialer, dial
	}
	dialer.Proxy = settings.Proxy
	if settings.TLSClientConfig != nil {
		dialer.TLSClientConfig = settings.TLSClientConfig.Clone()
		dialer.TLSClientConfig.NextProtos = nil // HTTP/2 has no upgrade
	}
	if settings.DialContext != nil {
		dial = settings.DialContext
	}
	return dialer, dial
}

// takeHTTPProxy returns the HTTP proxy for req, if there is one, and keeps the dialer from using it.
// The library's own CONNECT panics on a refusal that has no reason phrase, such as "HTTP/1.1 407".
func takeHTTPProxy(dialer *websocket.Dialer, req *http.Request) (*url.URL, error) {
	if dialer.Proxy == nil {
		return nil, nil
	}
	proxy, err := dialer.Proxy(req)
	if err != nil {
		return nil, err
	}
	if proxy != nil && proxy.Scheme != "http" {
		dialer.Proxy = http.ProxyURL(proxy)
		return nil, nil
	}
	dialer.Proxy = nil
	return proxy, nil
}

// openTunnel asks the proxy at the other end of conn to connect it to address.
func openTunnel(conn net.Conn, proxy *url.URL, address string) error {
	req := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{},
	}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(proxy.User.Username() + ":" + password))
		req.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
	if err := req.Write(conn); err != nil {
		return fmt.Errorf("writing to the proxy %s: %w", proxy.Host, err)
	}
	// The buffer swallows nothing, since the server does not speak first.
	resp, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxProxyReply)), req)
	if err != nil {
		return fmt.Errorf("reading from the proxy %s: %w", proxy.Host, err)
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy %s refused the connection: HTTP %d %s; check the proxy's address and credentials",
			proxy.Host, resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return nil
}
