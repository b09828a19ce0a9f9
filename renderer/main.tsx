import '@fontsource-variable/inter/wght.css';
import './styles/theme.css';
import './styles/base.css';
import './ui/controls.css';
import './ui/layers.css';
import './ui/page.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { Tooltip } from 'radix-ui';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { queryClient } from './engine/client.ts';

// The web host has turned the token into a cookie by now, so it need not stay in the address bar or the history.
if (new URLSearchParams(location.search).has('token')) history.replaceState(null, '', location.pathname);

createRoot(document.getElementById('root')!).render(
  <QueryClientProvider client={queryClient}>
    <Tooltip.Provider delayDuration={500} disableHoverableContent>
      <App />
    </Tooltip.Provider>
  </QueryClientProvider>,
);
