Name:           jobaudit
Version:        1.1.0
Release:        1%{?dist}
Summary:        Find the job habits that hurt an HPC cluster
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(glib-2.0) >= 2.56
BuildRequires:  pkgconfig(gmime-3.0)
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(sqlite3) >= 3.26
BuildRequires:  pkgconfig(zlib)
Requires:       tzdata
Recommends:     gnuplot
Recommends:     dejavu-sans-fonts

%description
jobaudit loads Slurm, Grid Engine and HTCondor accounting into SQLite. It
finds jobs that ask for the wrong cores, memory or time, floods of short
jobs, load on file servers and oversized directories, and tells each user
the line to change, in an HTML report or by mail.

%prep
%autosetup

%build
%set_build_flags
%make_build

%install
%make_install PREFIX=%{_prefix} DOCDIR=%{_docdir}/%{name}
install -d %{buildroot}%{_sharedstatedir}/%{name}

%check
make demo

%files
%license LICENSE
%{_bindir}/jobaudit*
%{_datadir}/bash-completion/completions/jobaudit
%{_docdir}/%{name}/
%dir %attr(0750,root,root) %{_sharedstatedir}/%{name}
%{_mandir}/man1/jobaudit*
%{_mandir}/man5/jobaudit*

%changelog
* Sat Dec 26 2026 The jobaudit authors <maintainers@jobaudit.example> - 1.1.0-1
- The database moves to schema 2 when a command first may write it.

* Fri Dec 25 2026 The jobaudit authors <maintainers@jobaudit.example> - 1.0.0-1
- First release.
