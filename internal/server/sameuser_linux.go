package server

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"
)

// noOwner is the owner of a socket that no process holds.
const noOwner = -1

// These are the structures of sock_diag(7). Ports and addresses are big-endian.
type (
	diagSocketID struct {
		LocalPort, RemotePort [2]byte
		Local, Remote         [16]byte
		Interface             uint32
		Cookie                uint64
	}
	diagRequest struct {
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                [2]uint8
		States           uint32
		Socket           diagSocketID
	}
	diagReply struct {
		Header     unix.NlMsghdr
		_          [4]uint8
		Socket     diagSocketID
		_          [3]uint32
		UID, Inode uint32
	}
)

// socketOwner asks the kernel for the user of the TCP socket with these ends.
func socketOwner(local, remote netip.AddrPort) (int, error) {
	const anyCookie, anyState = ^uint64(0), ^uint32(0)
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: anyState, Socket: diagSocketID{Cookie: anyCookie}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if local.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(request.Socket.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(request.Socket.RemotePort[:], remote.Port())
	copy(request.Socket.Local[:], local.Addr().AsSlice())
	copy(request.Socket.Remote[:], remote.Addr().AsSlice())

	reply, err := askKernel(request)
	switch {
	case err != nil:
		return noOwner, err
	case reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY:
		return noOwner, errors.New("the kernel did not find the socket")
	case reply.Inode == 0, reply.Socket.RemotePort != request.Socket.RemotePort:
		// It has been closed. The kernel then names root, or a listener on the same port.
		return noOwner, nil
	}
	return int(reply.UID), nil
}

func askKernel(request diagRequest) (reply diagReply, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return reply, err
	}
	defer unix.Close(fd)
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return reply, err
	}
	if _, err := unix.Write(fd, message); err != nil {
		return reply, err
	}
	answer := make([]byte, binary.Size(reply))
	if _, err := unix.Read(fd, answer); err != nil {
		return reply, err
	}
	_, err = binary.Decode(answer, binary.NativeEndian, &reply)
	return reply, err
}
