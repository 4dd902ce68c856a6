import { BrowserRouter, Link, NavLink, Outlet, Route, Routes, useNavigate, useParams } from "react-router-dom";

function Page() {
  const navigate = useNavigate();
  return <NavLink to="/" className={({ isActive }) => (isActive ? "underline" : "")} onClick={() => navigate(-1)}>{useParams().id}</NavLink>;
}

export const Pages = () => (
  <BrowserRouter>
    <Link to="/a" className="p-2" target="_blank">A</Link>
    <Routes><Route path="/" element={<Outlet />}><Route path=":id" element={<Page />} /></Route></Routes>
    {/* @ts-expect-error */}
    <Link>Nowhere</Link>
  </BrowserRouter>
);
